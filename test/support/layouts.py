"""Writes an object in a random YAML layout, with numbered comments wherever they may go."""

import itertools
import json
import re


class RandomLayout:
    def __init__(self, rng):
        self.rng = rng
        self.indent = rng.choice([1, 2, 2, 4])
        self.list_indent = rng.choice([0, self.indent])
        self.dash = rng.choice(["- ", "- ", "-   "])
        self.flow_share = rng.choice([0, 0.15, 0.5])
        self.numbers = itertools.count()

    def document(self, obj):
        text = self.rng.choice(["", "---\n", "# héading\n\n"]) + "\n".join(self.block(obj, 0))
        return (text + self.rng.choice(["\n", "\n", "", "\n\n# end\n"])).replace(
            "\n", self.rng.choice(["\n", "\n", "\r\n"])
        )

    def comment(self):
        return f" # note {next(self.numbers)}: - [é, {{" if self.rng.random() < 0.15 else ""

    def scalar(self, value):
        if not isinstance(value, str):
            return json.dumps(value)
        plain = re.fullmatch(r"[A-Za-z][\w./-]{5,}", value)
        return self.rng.choice([json.dumps(value), f"'{value}'", *([value] * 4 if plain else [])])

    def flow(self, value, column):
        if not isinstance(value, (dict, list)):
            return self.scalar(value)
        inner = column + 2
        if isinstance(value, dict):
            parts = [f"{self.scalar(key)}: {self.flow(child, inner)}" for key, child in value.items()]
        else:
            parts = [self.flow(child, inner) for child in value]
        opening, closing = "{}" if isinstance(value, dict) else "[]"
        if not parts or self.rng.random() < 0.6:
            pad = self.rng.choice(["", " "])
            return opening + pad + ", ".join(parts) + pad + closing
        commas = [","] * (len(parts) - 1) + [self.rng.choice(["", ","])]
        lines = [f"\n{' ' * inner}{part}{comma}{self.comment()}" for part, comma in zip(parts, commas, strict=True)]
        return f"{opening}{''.join(lines)}\n{' ' * (column + 1)}{closing}"

    def inline(self, value, column):
        """The value as it follows a key or a dash, or None if it goes on lines of its own."""
        if value is None:
            return self.rng.choice(["", "~", "null"]) + self.comment()
        if isinstance(value, str) and value.isalpha() and self.rng.random() < 0.05:
            return f"|-{self.comment()}\n{' ' * (column + 2)}{value}"
        if isinstance(value, (dict, list)) and value and self.rng.random() >= self.flow_share:
            return None
        return self.flow(value, column) + self.comment()

    def block(self, value, column):
        margin, lines = " " * column, []
        entries = list(value.items()) if isinstance(value, dict) else [(None, item) for item in value]
        if isinstance(value, dict):
            self.rng.shuffle(entries)
        for key, child in entries:
            if lines and self.rng.random() < 0.1 and not re.search(r"\|-.*\n.*$", lines[-1]):
                lines.append(
                    self.rng.choice(["", f"{' ' * self.rng.randint(0, column + 4)}# note {next(self.numbers)}:"])
                )
            text = self.inline(child, column)
            if key is not None:
                lines.append(f"{margin}{self.scalar(key)}:" + (self.comment() if text is None else f" {text}"))
                if text is None:
                    lines += self.block(child, column + (self.indent if isinstance(child, dict) else self.list_indent))
            elif text is None:
                first, *rest = self.block(child, column + len(self.dash))
                lines += [margin + self.dash + first.lstrip(" "), *rest]
            else:
                lines.append(margin + self.dash + text)
        return lines
