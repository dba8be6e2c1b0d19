# A relay with the browser game. From the top of the source:
#
#   docker build -f tools/backstep-relay/deploy/Dockerfile -t backstep-relay .
#   docker run -p 7777:7777 -p 7777:7777/udp -v backstep:/data --stop-timeout 40 backstep-relay

FROM golang:1.26.8 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -o /out/ ./tools/backstep-relay
RUN CGO_ENABLED=0 go run ./tools/backstep-web --out /out/web

FROM alpine:3.22
RUN adduser -D -H -u 7777 backstep && install -d -o backstep -m 700 /data
COPY --from=build /out/backstep-relay /usr/local/bin/backstep-relay
COPY --from=build /out/web /usr/local/share/backstep/web
USER backstep

# These are variables rather than flags, so that "docker exec CONTAINER backstep-relay ban ..." finds the data too.
ENV BACKSTEP_DATA=/data
ENV BACKSTEP_WEB=/usr/local/share/backstep/web
ENV BACKSTEP_NO_LAN=true

VOLUME /data
EXPOSE 7777/tcp 7777/udp
HEALTHCHECK --start-period=30s CMD ["wget", "-q", "-O", "-", "http://127.0.0.1:7777/healthz"]
ENTRYPOINT ["backstep-relay"]
CMD ["serve"]
