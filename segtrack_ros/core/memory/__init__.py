"""What is known of one object: the sightings that it is compared with, and the models learned from them."""
