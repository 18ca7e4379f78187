%YAML:1.0
---
image_width: 64
image_height: 32
camera_matrix: !!opencv-matrix
  rows: 3
  cols: 3
  data: [50., 0., 32., 0., 50., 16., 0., 0., 1.]
distortion_coefficients:
  data: [0.1, 0, 0, 0, 0]

@@a
{}
