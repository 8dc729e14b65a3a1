from django.http import HttpResponse
from django.urls import path

app_name = "jobs"
urlpatterns = [
    path("jobs/<int:pk>/", lambda request, **kwargs: HttpResponse(), name="detail"),
]
