FROM python:3.12-slim

ENV PYTHONUNBUFFERED=1 PIP_NO_CACHE_DIR=1 FOOTNOTE_STATE=/state HF_HOME=/state/models

WORKDIR /app
COPY requirements.txt pyproject.toml README.md ./
COPY agent agent
COPY bot bot
RUN pip install -r requirements.txt \
    && useradd --create-home --uid 10001 footnote \
    && install -d -o footnote /state

USER 10001
ENTRYPOINT ["footnote"]
CMD ["run"]
