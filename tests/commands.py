import json

from click.testing import CliRunner

from tokenloupe.cli import main


def run(*arguments, stdin=None, **options):
    return CliRunner().invoke(main, list(map(str, arguments)), stdin, catch_exceptions=False, **options)


def json_lines(*arguments, stdin=None):
    return [json.loads(line) for line in run(*arguments, "--json", stdin=stdin).stdout.splitlines()]
