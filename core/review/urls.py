from django.http import HttpResponse
from django.urls import path

app_name = "review"
urlpatterns = [
    path("", lambda request, **kwargs: HttpResponse(), name="inbox"),
]
