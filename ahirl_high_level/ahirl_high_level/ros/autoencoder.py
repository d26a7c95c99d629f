"""The autoencoder node: an embedding and a reconstruction for each picture of a maze."""

import array
from typing import Any

from std_msgs.msg import Header

from ahirl_core.ros import convert, topics
from ahirl_core.ros.node import GraphNode, run
from ahirl_high_level.vision.view_encoder import ViewEncoder
from ahirl_msgs import msg


class AutoencoderNode(GraphNode):
    """It keeps no state."""

    def __init__(self, **options: Any) -> None:
        super().__init__("autoencoder", **options)
        sees = self.setting("sees", "materials", "The policy's view: latent, materials or picture")
        weights = self.setting("autoencoder", "", "A safetensors file; empty for the shipped one")
        self._encoder = ViewEncoder(sees, weights)
        self._embeddings = self.advertise(topics.EMBEDDING)
        self._originals = self.advertise(topics.ORIGINAL)
        self._reconstructions = self.advertise(topics.RECONSTRUCTION)
        self.listen(topics.PICTURE, self._on_picture)

    def _on_picture(self, picture: msg.Picture) -> None:
        seen = self._encoder.look(convert.rgb_of(picture.rgb, picture.width, picture.height))
        latent, view = (array.array("f", values.tobytes()) for values in (seen.latent, seen.view))
        self._embeddings.publish(msg.Embedding(world=picture.world, latent=latent, view=view))
        header = Header(frame_id=convert.CAMERA_FRAME)
        self._originals.publish(convert.to_image(seen.original, header))
        self._reconstructions.publish(convert.to_image(seen.reconstruction, header))


def main() -> None:
    """Run the node."""
    run(AutoencoderNode)


if __name__ == "__main__":
    main()
