from django.urls import URLPattern

world_routes: list[URLPattern] = []
page_routes: list[URLPattern] = []
