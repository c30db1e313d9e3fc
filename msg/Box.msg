# Pixels of the source image.
float32 left
float32 top
float32 right
float32 bottom
