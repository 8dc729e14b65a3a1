"""The product's settings, on a throwaway data folder and with no model of either kind."""

import atexit
import os
import shutil
import tempfile

os.environ["HARDWON_DATA"] = tempfile.mkdtemp(prefix="hardwon-tests-")
os.environ["HARDWON_SEARCH_BY_MEANING"] = "false"
os.environ.pop("HARDWON_MODEL", None)
atexit.register(shutil.rmtree, os.environ["HARDWON_DATA"], ignore_errors=True)

from hardwon.settings import *  # noqa: E402, F403
from hardwon.settings import DATA_DIR, DATABASES  # noqa: E402

if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    # A file, so that the worker's threads meet the same locking as in production.
    DATABASES["default"]["TEST"] = {"NAME": str(DATA_DIR / "test.db")}

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
WHITENOISE_AUTOREFRESH = True  # Otherwise every test client scans all static files.
