# Shows that a network learns; --network picks which.
network: uvit-t
stages:
  - {size: [96, 64], steps: 250}
batch_size: 24
warmup_steps: 20
empty_share: 0
