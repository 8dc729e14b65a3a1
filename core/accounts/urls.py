from django.http import HttpResponse
from django.urls import path

app_name = "accounts"
urlpatterns = [
    path("login/", lambda request, **kwargs: HttpResponse(), name="login"),
    path("logout/", lambda request, **kwargs: HttpResponse(), name="logout"),
    path("users/", lambda request, **kwargs: HttpResponse(), name="users"),
    path("password/", lambda request, **kwargs: HttpResponse(), name="password"),
]
