# UViT's own recipe for COCO; --network picks uvit-s or uvit-b.
# The paper gives no length, schedule, loss or sigma: those are HRNet's.
network: uvit-t
stages:
  - {size: [256, 192], epochs: 210}
batch_size: 32
optimiser: adamw
adam_rate: 0.0003
weight_decay: 0
warmup_steps: 500
decay_share: 0
rate_drops: {0.81: 0.1, 0.952: 0.01}
loss: mse
mse_sigma: 8
flip_test: true
augmentation: {rotation: 60, scale: [0.75, 1.25], half_body: 0.3}
empty_share: 0
