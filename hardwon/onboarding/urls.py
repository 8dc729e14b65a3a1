from django.http import HttpResponse
from django.urls import path

app_name = "onboarding"
urlpatterns = []
