# A relay and its PostgreSQL. Put these in a file named .env beside this one, and run "docker compose up -d":
#
#   POSTGRES_PASSWORD=something long
#   BACKSTEP_ADVERTISE=relay.example.org:7777
#
# For a private relay, add BACKSTEP_PASSWORD. Outside the source, set BACKSTEP_SOURCE to a clone of it.
name: backstep

services:
  relay:
    build:
      context: ${BACKSTEP_SOURCE:-../../..}
      dockerfile: tools/backstep-relay/deploy/Dockerfile
    environment:
      BACKSTEP_DB: postgres://backstep@db/backstep
      PGPASSWORD: ${POSTGRES_PASSWORD:?choose a password for the database}
      BACKSTEP_ADVERTISE: ${BACKSTEP_ADVERTISE:?give the host and port at which players reach the relay}
      BACKSTEP_ADMIN: 0.0.0.0:7778
      # A request from outside the container needs this to get the admin pages.
      BACKSTEP_ADMIN_PASSWORD:
      BACKSTEP_PASSWORD:
      BACKSTEP_TRUSTED_PROXY:
    ports:
      - 7777:7777/tcp
      - 7777:7777/udp
      # The metrics and profiles have no password, so only this machine may reach it.
      - 127.0.0.1:7778:7778/tcp
    volumes:
      - relay:/data
    # The relay waits for the database by itself. This has the database stop after it.
    depends_on:
      - db
    # Running matches get 25 s, and their results a few more.
    stop_grace_period: 40s
    restart: unless-stopped
    read_only: true
    cap_drop:
      - ALL

  db:
    image: postgres:15
    environment:
      POSTGRES_USER: backstep
      POSTGRES_DB: backstep
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose a password for the database}
    volumes:
      - db:/var/lib/postgresql/data
    restart: unless-stopped

volumes:
  relay:
  db:
