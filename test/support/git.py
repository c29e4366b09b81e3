"""Makes a repository, changes it, and asks `diff`."""

from pathlib import Path

from support.cli import podberth, run


def git(*arguments):
    settings = ("-c", "user.name=t", "-c", "user.email=t@example.com", "-c", "protocol.file.allow=always")
    return run("git", *settings, *arguments, check=True).stdout


def commit():
    git("init", "-b", "main")
    git("add", ".")
    git("commit", "-m", "base")


def edit(path, old, new):
    assert old in Path(path).read_text()
    Path(path).write_text(Path(path).read_text().replace(old, new))


def diff(*arguments, base="HEAD", **options):
    return podberth("diff", "--base", base, *arguments, **options)
