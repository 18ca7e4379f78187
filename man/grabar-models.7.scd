grabar-models(7)

# NAME

grabar-models - the built-in model: its scores, failures, training and terms

# HAND

*hand* is the default of every command. It has the *light* architecture at size 160
(see *grabar-model*(5)), with 1.4 million weights stored as 16-bit floats.

## Scores

From *scripts/score-hand*. None of these pictures was used to train the model or to
choose its settings. "Hand in front" is the ODSC of always drawing the hand.

@TABLE@

The labels of ge-tuples are computed from 3D joints, for one person in one room, so
its figure is a rough one. The unseen objects are knob, lightsaber and pistol.

## Where it fails

@FAILS@

*grabar-train --init hand* on a few hundred of your own frames, labelled with
*grabar-label*(1), adapts it to your camera and room.

## Training

*scripts/train-hand* holds the recipe, and *grabar-model info* prints it from the
file. It takes about two hours on two cores: the segmenter, the occlusion net, both
together, and the segmenter again. The synthetic part is 196,000 tuples of the default
objects. About 2,100 real tuples are model-labelled: *grabar-label --joints* put
objects in the hands of utg and hands11k, from MediaPipe's landmarks.

## Data and terms

Only the training splits were used. The copies are reduced to 480 pixels.

*utg* (533 photos), *yhg* (178)
	Frames of the UT Grasp and Yale Human Grasping datasets, with masks from Cai, Lu
	and Sato, "Generalizing Hand Segmentation in Egocentric Videos with
	Uncertainty-Guided Model Adaptation", CVPR 2020 (github.com/cai-mj/UMA). No
	licence is stated; the authors ask for a citation.

*hands11k* (229)
	Mahmoud Afifi, "11K Hands", Multimedia Tools and Applications, 2019. Free for
	reasonable academic fair use. Its masks are automatic, by colour.

*rps* (667)
	Julien de la Bruère-Terreault's rps-cv images, CC BY-SA 4.0. Its masks are
	automatic, by colour.

*backgrounds*
	Views of Poly Haven panoramas (CC0), and Flickr photographs from COCO (CC BY 2.0).

So the weights are not under the code's MIT licence. Treat them as for academic
research only. For any other use, train your own: *grabar-synth* and *grabar-train*
need no one else's data.

For scoring only: ge-tuples, made from the photos of Ge et al., "3D Hand Shape and Pose
Estimation from a Single RGB Image", CVPR 2019 (Snap Inc., non-commercial); and roemer,
by Ralf Roemer (github.com/ralfroemer99/hand_segmentation, no licence stated).

The scripts' _DATA_ folder has _hands/SET/train_ and _hands/SET/test_, each with
_images_ and _masks_; _backgrounds/train/images_; and _hands/ge-tuples_ with _images_,
_objects_, _masks_ and _labels_. None of it comes with grabar.

# SEE ALSO

*grabar-infer*(1), *grabar-train*(1), *grabar-odsc*(1), *grabar-model*(5)
