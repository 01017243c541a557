from django.urls import path
from lending import views

urlpatterns = [
    path("books/", views.books),
    path("members/<int:member_id>/", views.member),
]
