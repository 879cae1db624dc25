<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>app.streamscope.Streamscope</id>
  <name>Streamscope</name>
  <summary>See how CUDA streams overlap, and why they wait</summary>
  <metadata_license>MIT</metadata_license>
  <project_license>MIT</project_license>
  <description>
    <p>
      Streamscope runs a workload on an NVIDIA GPU and draws its copies and kernels on a timeline,
      with a row for each stream. It says why each operation waited, and lets you try the fix.
    </p>
    <p>Without a GPU, it teaches from real recordings and predicts any other setting.</p>
  </description>
  <launchable type="desktop-id">app.streamscope.Streamscope.desktop</launchable>
  <provides>
    <binary>streamscope</binary>
    <mediatype>application/x-streamscope-trace</mediatype>
  </provides>
  <content_rating type="oars-1.1"/>
</component>
