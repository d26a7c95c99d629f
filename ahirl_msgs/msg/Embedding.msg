# What the autoencoder made of a Picture.

string world      # That of the picture
float32[] latent  # The encoder's output
float32[] view    # What the policy is given: the latent, the materials decoded from it, or the small picture
