grabar-poses(5)

# NAME

grabar-poses - files that say where a camera was

# DESCRIPTION

A text file has one pose on each line, from the camera to the world, in metres. The
camera's x points right, y down and z forward. The world may have any origin and axes.

[[ *Numbers*
:[ *Meaning*
|  12
:  KITTI: the rows of a 3x4 matrix, each ending in a coordinate of the position
|  16
:  The rows of a 4x4 matrix
|  8
:  TUM: time tx ty tz qx qy qz qw
|  7
:  The same with no time
|  3
:  A position alone: x y z
|  4, 13, 17
:  A time, and then 3, 12 or 16 numbers

A heading that names every column gives their order instead, and other columns are
then left out. The names are *time* or *timestamp*; *x*, *y* and *z*, or *tx*, *px*,
*pos_x* and so on; and *qx*, *qy*, *qz* and *qw*. Those of EuRoC and of ROS are
known too. Latitudes and longitudes are refused.

Times must rise, and are nanoseconds if they are over 10^17. *grabar-table*(5) gives the
other units, and the forms that the table may take. The file may have 256 MiB.

# WHICH POSE A FRAME GETS

The first rule that fits a clip's first frame holds for the clip.

. With *--pose-start*, a frame's *time* plus that is its time in the file.
. A frame that is named by a time within the file's, as in _1305031102.175304.png_, has
  that time.
. With as many poses as the input has frames before *--frames* selects, they pair off
  in order.
. If the file has times, a frame's *time* must lie within them. Frames with no *time*
  need *--fps*, or *--frame-from* for the next rule.
. Frame number _N_ has pose number _N_, counting from 0. If _000168.png_ is not frame 168
  and the file has a pose 168, *--frame-from* must say which is meant.

A pose between two times is interpolated, across at most 2 seconds. A frame with no
pose ends the run.

# SEE ALSO

*grabar-depth*(1), *grabar-camera*(5)
