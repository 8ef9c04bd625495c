# docker compose up                                          the server, and a mock backend behind it
# docker compose run --rm mailknock mailknock setup          real answers, after a restart
# docker compose exec mailknock mailknock token create NAME  an API key
# docker compose up balancer                                 two nodes on port 8002: see docs/cluster.md
name: mailknock

# Docker hands every container the proxy in its settings. Plain HTTP stays among these
# containers, so it must not go there. HTTPS, to feeds and paid backends, still does.
x-direct-http: &direct-http
  HTTP_PROXY: ""
  http_proxy: ""

services:
  mailknock:
    build: .
    command: [mailknock, serve]
    environment:
      <<: *direct-http
      MAILKNOCK_MOCK_URL: http://mockbackend:8000 # answers until setup has chosen something real
      # Approving a client takes one click until there is something to lose. To
      # publish the port beyond 127.0.0.1, set MAILKNOCK_PASSPHRASE instead.
      MAILKNOCK_OPEN_CONSENT: "true"
    ports:
      - 127.0.0.1:8001:8001 # on another host port, also set MAILKNOCK_PUBLIC_URL
    volumes:
      - data:/data
    depends_on:
      mockbackend:
        condition: service_healthy
    healthcheck: &ready
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8001/readyz"]
      interval: 5s
      timeout: 3s

  mockbackend:
    build: .
    command: [mockbackend]
    environment: *direct-http
    ports:
      - 127.0.0.1:8000:8000
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8000/healthz"]
      interval: 5s
      timeout: 3s

  # The rest is the profile "cluster", which a plain `docker compose up` leaves out.
  balancer:
    profiles: [cluster]
    image: nginx:1.28-alpine
    command: [sh, -c, "printenv SITE >/etc/nginx/conf.d/default.conf && exec nginx -g 'daemon off;'"]
    environment:
      SITE: |
        upstream mailknock {
            server node1:8001;
            server node2:8001;
        }
        server {
            listen 8002;
            access_log off;
            client_max_body_size 0;
            location / {
                proxy_pass http://mailknock;
                proxy_http_version 1.1;
                proxy_set_header Host $$http_host;
                proxy_set_header X-Forwarded-For $$remote_addr;
                proxy_request_buffering off;
                proxy_buffering off;
                proxy_connect_timeout 2s;
                proxy_read_timeout 5m;
            }
        }
    ports:
      - 127.0.0.1:8002:8002
    depends_on:
      node1: {condition: service_healthy}
      node2: {condition: service_healthy}

  node1: &node
    profiles: [cluster]
    build: .
    command: [mailknock, serve]
    environment:
      <<: *direct-http
      MAILKNOCK_BACKENDS: remote # for real checks: "live", with MAILKNOCK_SMTP_HELO and MAILKNOCK_SMTP_FROM
      MAILKNOCK_REMOTE_URL: http://mockbackend:8000
      MAILKNOCK_PUBLIC_URL: http://127.0.0.1:8002
      MAILKNOCK_DATABASE_URL: postgres://mailknock:unpublished@postgres:5432/mailknock
      MAILKNOCK_REDIS_URL: redis://redis:6379
      # Lets a node start with no passphrase. Through the balancer, approving a client
      # still needs the owner: `docker compose exec node1 mailknock signin` prints a link.
      MAILKNOCK_OPEN_CONSENT: "true"
    depends_on:
      mockbackend: {condition: service_healthy}
      postgres: {condition: service_healthy}
      redis: {condition: service_started}
    healthcheck: *ready

  node2: *node

  postgres:
    profiles: [cluster]
    image: postgres:17-alpine
    environment:
      POSTGRES_USER: mailknock
      POSTGRES_PASSWORD: unpublished # only these containers can reach it
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, since the server that sets up a new volume answers on the socket.
      test: [CMD, pg_isready, -q, -h, 127.0.0.1, -U, mailknock]
      interval: 2s
      retries: 30

  redis:
    profiles: [cluster]
    image: redis:7-alpine
    command: [redis-server, --save, "", --maxmemory, 256mb, --maxmemory-policy, allkeys-lru]

volumes:
  data:
  postgres:
