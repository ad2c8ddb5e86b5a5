<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-ridgelab">
    <comment>ridgelab project</comment>
    <icon name="ridgelab"/>
    <glob pattern="*.ridgelab"/>
  </mime-type>
</mime-info>
