bot: footnote bot
worker: footnote worker
