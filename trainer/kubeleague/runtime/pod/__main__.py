"""An operator starts images of other releases too, so this module's name must never change."""

from kubeleague.runtime.pod.process import main

main()
