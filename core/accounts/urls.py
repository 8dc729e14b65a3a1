from django.contrib.auth.views import LogoutView
from django.urls import path

from core.accounts.views import session, users

app_name = "accounts"
urlpatterns = [
    path("setup/<str:key>/", session.setup, name="setup"),
    path("login/", session.SignIn.as_view(), name="login"),
    path("logout/", LogoutView.as_view(), name="logout"),
    path("password/", session.ChangePassword.as_view(), name="password"),
    path("users/", users.user_list, name="users"),
    path("users/new/", users.new_user, name="new-user"),
    path("users/<int:pk>/", users.user_detail, name="user"),
    path("users/<int:pk>/standing/", users.user_standing, name="standing"),
]
