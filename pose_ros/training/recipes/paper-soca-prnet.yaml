# SOCA-PRNet's own recipe for MPII; --network picks soca-prnet18.
# The paper gives no weight decay: this is AdamW's default.
network: soca-prnet34
stages:
  - {size: [256, 256], epochs: 150}
batch_size: 16
optimiser: adamw
adam_rate: 0.00001
weight_decay: 0.01
warmup_steps: 0
decay_share: 0
loss: mse
mse_sigma: 6
augmentation: {rotation: 40, scale: [0.7, 1.3]}
empty_share: 0
