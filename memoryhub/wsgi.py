import gc
import os
import sys
from importlib import import_module

from django.conf import settings
from django.core.wsgi import get_wsgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "memoryhub.settings")

application = get_wsgi_application()
import_module(settings.ROOT_URLCONF)

# The collector would walk all the code loaded so far again and again, while a batch is written or a game is loaded.
gc.freeze()
gc.set_threshold(10_000)
# A recall lets go of Python's lock many times. Beside a game that is loading, it would wait 5 ms to get it back.
sys.setswitchinterval(0.0001)
