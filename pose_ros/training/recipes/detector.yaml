network: detector
stages:
  - {size: [384, 384], steps: 10200}
model_size: [384, 512]
batch_size: 128
muon_rate: 0.006
adam_rate: 0.001
weight_decay: 0.03
warmup_steps: 200
decay_share: 0.85
mosaic_share: 0.4
hold_out_empty: 5
source_weights:
  DoDucDat642004/data_image_caption: 2
  nsimsiri/Image-Captioning: 3
  qsj-github/demo: 4
  axelcarlier/lsp: 0.4
  jurjsorinliviu/Sports-Type-Classifier: 0.7
  imagenet: 3
