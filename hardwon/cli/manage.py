import os

import click


@click.command(add_help_option=False, context_settings={"ignore_unknown_options": True})
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
def manage(arguments: tuple[str, ...]) -> None:
    """Administer the server on this machine (Django's manage.py)."""
    from django.core.management import execute_from_command_line

    # Not a default: the shell may have it set for the user's own Django project.
    os.environ["DJANGO_SETTINGS_MODULE"] = "hardwon.settings"
    execute_from_command_line(["hardwon manage", *arguments])
