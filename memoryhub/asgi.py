from memoryhub import wsgi
from memoryhub.server.front.application import Front

application = Front(wsgi.application)
