from allauth.account.decorators import secure_admin_login
from django.contrib import admin
from django.urls import include, path
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerSplitView

from rankwell import metrics, views
from rankwell.routes import routes_in

# The admin's own form would get round the second factor and the limits on attempts.
admin.site.login = secure_admin_login(admin.site.login)  # type: ignore[method-assign]
admin.site.site_header = admin.site.site_title = "Rankwell"

api = [
    path("schema/", SpectacularAPIView.as_view(), name="schema"),
    path("docs/", SpectacularSwaggerSplitView.as_view(url_name="api:schema"), name="docs"),
    *routes_in("polls.api"),
]
urlpatterns = [
    path("healthz", views.healthz, name="healthz"),
    path("metrics", metrics.Metrics.as_view(), name="metrics"),
    path("api/v1/", include((api, "api"))),
    path("admin/", admin.site.urls),
    *routes_in("polls.pages"),
    *routes_in("accounts.pages"),
    path("accounts/", include("allauth.urls")),
]

handler400 = views.bad_request
handler404 = views.not_found
handler500 = views.server_error
