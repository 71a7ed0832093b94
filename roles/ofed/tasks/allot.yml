---
- name: Tell the other hosts which addresses this one has and asks for
  gpunode.hpc.internal_plan:
    planner: ofed.allotment.claim
    inputs:
      asked: "{{ ofed_ipoib }}"
      host: "{{ __ofed_facts.ofed }}"
  register: __ofed_claim

- name: Assign addresses to the whole inventory, and keep this host's
  gpunode.hpc.internal_plan:
    planner: ofed.allotment.plan
    inputs:
      name: "{{ inventory_hostname }}"
      host: "{{ __ofed_facts.ofed }}"
      inventory: >-
        {{ __ofed_peers | zip(__ofed_peers | map('extract', hostvars, 'ofed_ipoib') | map('default', []),
                              __ofed_peers | map('extract', hostvars, '__ofed_claim') | map('default', {}))
           | map('list') | list }}
  vars:
    __ofed_peers: "{{ (groups['all'] + [inventory_hostname]) | unique }}"
  register: __ofed_allotted
