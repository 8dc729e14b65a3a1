import os

from django.core.wsgi import get_wsgi_application

from core.limits import MAX_REQUEST_BYTES
from hardwon.server.bodies import BoundedBodies

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "hardwon.settings")

application = BoundedBodies(get_wsgi_application(), MAX_REQUEST_BYTES)
