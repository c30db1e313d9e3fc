network: uvit-t
stages:
  - {size: [160, 128], steps: 9400}
  - {size: [256, 192], steps: 3900}
batch_size: 256
muon_rate: 0.012
adam_rate: 0.002
weight_decay: 0.025
warmup_steps: 330
decay_share: 0.85
empty_share: 0.015
decoy_share: 0.05
hold_out_empty: 5
source_weights:
  DoDucDat642004/data_image_caption: 1.8
  nsimsiri/Image-Captioning: 2.2
  qsj-github/demo: 2.2
  axelcarlier/lsp: 0.6
  jurjsorinliviu/Sports-Type-Classifier: 0.8
