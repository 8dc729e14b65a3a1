#!/usr/bin/env python
"""Django's command-line utility, for use in a checkout. Installed, it is `hardwon manage`."""

import os
import sys

from django.core.management import execute_from_command_line

if __name__ == "__main__":
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "hardwon.settings")
    execute_from_command_line(sys.argv)
