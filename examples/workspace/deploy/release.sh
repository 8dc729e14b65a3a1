#!/bin/sh
set -eu
docker compose pull
docker compose run --rm api python manage.py migrate
docker compose up --detach api worker
