from django.urls import path
from django.views import View

app_name = "learnings"
urlpatterns = [
    path("learnings/", View.as_view(), name="list"),
    path("learnings/<int:pk>/", View.as_view(), name="detail"),
]
