# CaFTNet's own recipe for COCO; --network picks caftnet-r.
# The paper gives no loss, sigma, augmentation or flip test: those are HRNet's.
network: caftnet-h4
stages:
  - {size: [256, 192], epochs: 230}
batch_size: 32
optimiser: adamw
adam_rate: 0.001
weight_decay: 0
warmup_steps: 0
decay_share: 0
rate_drops: {0.957: 0.01}
loss: mse
mse_sigma: 8
flip_test: true
augmentation: {rotation: 45, scale: [0.65, 1.35], half_body: 0.3}
empty_share: 0
