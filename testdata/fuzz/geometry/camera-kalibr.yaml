cam0: &a
  camera_model: pinhole
  intrinsics: [50, 50, 32, 16]
  distortion_model: equidistant
  distortion_coeffs: [0.1, 0, 0, 0]
  resolution: [128, 64]

@@a
{}
