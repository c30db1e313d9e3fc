network: uvit-n
stages:
  - {size: [128, 96], steps: 11000}
  - {size: [192, 144], steps: 7200}
batch_size: 64
muon_rate: 0.02
weight_decay: 0.015
decay_share: 0.8
empty_share: 0.02
decoy_share: 0.06
hold_out_empty: 5
source_weights:
  DoDucDat642004/data_image_caption: 1.8
  nsimsiri/Image-Captioning: 2.5
  qsj-github/demo: 2.5
  axelcarlier/lsp: 0.5
  jurjsorinliviu/Sports-Type-Classifier: 0.7
