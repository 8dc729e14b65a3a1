from django.urls import path
from django.views import View

app_name = "actions"
urlpatterns = [
    path("actions/", View.as_view(), name="list"),
    path("actions/<int:pk>/", View.as_view(), name="detail"),
]
