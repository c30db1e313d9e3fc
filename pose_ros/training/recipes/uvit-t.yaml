network: uvit-t
stages:
  - {size: [128, 96], steps: 5000}
  - {size: [160, 128], steps: 2000}
batch_size: 32
muon_rate: 0.02
weight_decay: 0.015
decay_share: 0.8
empty_share: 0.04
hold_out_empty: 5
source_weights:
  DoDucDat642004/data_image_caption: 1.8
  nsimsiri/Image-Captioning: 2.5
  qsj-github/demo: 2.5
  axelcarlier/lsp: 0.5
  jurjsorinliviu/Sports-Type-Classifier: 0.7
