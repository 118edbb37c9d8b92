# Brings Flower to the host's loopback: docker compose -f compose.yaml -f ops/compose.flower.yaml up -d
services:
  flower:
    ports:
      - 127.0.0.1:5555:5555
