from django.urls import path
from rest_framework.response import Response
from rest_framework.views import APIView

from rankwell import urls


class Empty(APIView):
    authentication_classes = permission_classes = ()

    def get(self, request):
        return Response({})


urlpatterns = [path("empty/", Empty.as_view()), *urls.urlpatterns]
