from django.urls import path
from django.views import View

app_name = "consolidation"
urlpatterns = [
    path("phases/", View.as_view(), name="phases"),
]
