from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver

from rankwell.celery import app
from rankwell.gateway import Gateway
from rankwell.startup import start_django

start_django()
app.set_default()
application = Gateway(get_wsgi_application())
# Loads every view now, so that the first voter does not wait for that.
get_resolver().check()
