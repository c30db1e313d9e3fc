network: soca-prnet18
stages:
  - {size: [128, 96], steps: 1200}
  - {size: [192, 128], steps: 300}
batch_size: 48
muon_rate: 0.012
warmup_steps: 40
decay_share: 0.7
empty_share: 0.04
hold_out_empty: 5
source_weights:
  DoDucDat642004/data_image_caption: 1.8
  nsimsiri/Image-Captioning: 2.5
  qsj-github/demo: 2.5
  axelcarlier/lsp: 0.5
  jurjsorinliviu/Sports-Type-Classifier: 0.7
