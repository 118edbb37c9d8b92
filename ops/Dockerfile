FROM python:3.11-slim-bookworm AS build
WORKDIR /source
COPY . .
RUN python -m venv /opt/askgrc \
    && /opt/askgrc/bin/pip install --no-cache-dir --constraint ops/constraints.txt .

FROM python:3.11-slim-bookworm
RUN useradd --uid 10001 --home-dir /var/lib/askgrc --no-create-home askgrc \
    && install -d -o askgrc -g askgrc -m 700 /var/lib/askgrc
COPY --from=build /opt/askgrc /opt/askgrc
COPY manage.py /app/
ENV PATH=/opt/askgrc/bin:$PATH ASKGRC_HOME=/var/lib/askgrc PYTHONUNBUFFERED=1
USER 10001
WORKDIR /app
VOLUME /var/lib/askgrc
EXPOSE 8000
CMD ["askgrc", "serve", "--host", "0.0.0.0"]
