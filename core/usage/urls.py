from django.urls import path

from core.usage.views import model_settings

app_name = "usage"
urlpatterns = [path("settings/model/", model_settings, name="settings")]
