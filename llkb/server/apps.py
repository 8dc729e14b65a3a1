from django.apps import AppConfig


class ServerConfig(AppConfig):
    name = "llkb.server"
    label = "llkb"
