from django.http import HttpResponse
from django.urls import path
app_name = 'capture'
urlpatterns = [
    path('capture/', lambda request, **kwargs: HttpResponse(), name='new'),
]
