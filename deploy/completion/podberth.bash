# shellcheck shell=bash
# Completion for bash. It asks podberth itself, so it never falls behind.
_podberth() {
  local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]} command=${COMP_WORDS[1]} choices=
  if ((COMP_CWORD == 1)); then
    choices=$(podberth --help | sed -n '/^Subcommands:/I,/^$/s/^  \([a-z]\+\).*/\1/p')
  elif [[ $word == -* ]]; then
    choices=$(podberth "$command" --help 2>/dev/null | grep -oE '^ +(-[a-z], ?)?--[a-z-]+' | grep -oE -- '--[a-z-]+')
  elif [[ $before == --* ]]; then
    choices=$(podberth "$command" --help 2>/dev/null | grep -F -- " $before " | sed -n 's/.*{\(.*\)}.*/\1/p' | tr , ' ')
  elif [[ $command == rules ]]; then
    choices=$(podberth rules 2>/dev/null | cut -d' ' -f1)
  fi
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}
complete -o default -F _podberth podberth
