"""The listener only stores: it turns each event into a job, and acks once that is in Redis."""
