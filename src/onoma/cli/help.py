"""A command that refuses a repeated option, and whose `--help` shows the common options first."""

from collections import Counter

import click

_COMMON = "Options"
# Options that are not listed here are the command's own, and join the first section.
_SECTIONS = {
    _COMMON: "output column outcome full_name given_column country top_k "
    "by reference weight cluster groups model format",
    "More about the names": "surname_only name_order split_names country_column prior",
    "More fields": "coverage bearers all_probabilities prefix",
    "Where a file is not read rightly": "sheet encoding delimiter header quoting na_values",
    "How the output is saved": "output_encoding output_delimiter",
}


class Command(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Click would keep the last value without a word."""
        *_, typed = self.make_parser(ctx).parse_args(list(args))
        for option, times in Counter(typed).items():
            if times > 1 and not option.multiple and not ctx.resilient_parsing:
                names = "/".join([*option.opts, *option.secondary_opts])
                raise click.UsageError(f"{names} is given {times} times. Give it once", ctx)
        return super().parse_args(ctx, args)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        options = [param for param in self.get_params(ctx) if isinstance(param, click.Option)]
        records = {option.name: row for option in options if (row := option.get_help_record(ctx))}
        sections = {
            title: [records.pop(name) for name in names.split() if name in records]
            for title, names in _SECTIONS.items()
        }
        sections[_COMMON] += records.values()
        for title, rows in sections.items():
            if rows:
                with formatter.section(title):
                    formatter.write_dl(rows)
