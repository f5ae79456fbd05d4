from memoryhub import wsgi
from memoryhub.server import warm_up
from memoryhub.server.front.application import Front

application = Front(wsgi.application)
warm_up.start()
